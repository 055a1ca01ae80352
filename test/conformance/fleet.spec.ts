import { playThroughFleet } from './through-fleet.js';

// The other folders would take minutes, so `npm run test:system` plays them.
playThroughFleet((name) => name.startsWith('seeds/'));
