import { useState } from 'preact/hooks';
import { Failure } from '../ui/page.js';

export function SignIn({ reason, onToken }: { reason?: string; onToken: (secret: string) => void }) {
  const [secret, setSecret] = useState('');
  const submit = (event: Event) => {
    event.preventDefault();
    onToken(secret.trim());
  };
  return (
    <main class="sign-in">
      <form class="card" onSubmit={submit}>
        <h1 class="brand">
          <img src="console/icon.svg" alt="" /> Saltern
        </h1>
        <label class="field">
          API token
          <input
            type="password"
            required
            pattern="\s*[!-~]+\s*"
            title="A token is one word of ASCII characters"
            autocomplete="off"
            ref={(input) => input?.focus()}
            onInput={(event) => setSecret(event.currentTarget.value)}
          />
        </label>
        <Failure error={reason ? new Error(reason) : undefined} />
        <button class="primary">Sign in</button>
        <p class="quiet">
          Make one with <code>saltern token create NAME --role run</code>
          <br />
          The token is kept in this tab only.
        </p>
      </form>
    </main>
  );
}
