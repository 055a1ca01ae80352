import { once } from 'node:events';
import type { ServerResponse } from 'node:http';

/** Sends server-sent events no faster than the client reads. Its leaving is noticed only when there is a message. */
export async function serveEvents(response: ServerResponse, messages: AsyncIterable<string>): Promise<void> {
  const closed = new AbortController();
  response.on('close', () => closed.abort());
  response.writeHead(200, {
    'content-type': 'text/event-stream',
    'cache-control': 'no-store',
    'x-accel-buffering': 'no',
  });
  response.write('retry: 500\n\n');
  try {
    for await (const message of messages) {
      if (closed.signal.aborted || response.destroyed) break;
      if (!response.write(message)) await once(response, 'drain', { signal: closed.signal });
    }
  } catch (error) {
    if (!closed.signal.aborted) throw error;
  } finally {
    response.end();
  }
}
