import { playThroughFleet } from '../conformance/through-fleet.js';

// Each of these needs a fleet of its own, which takes too long for `npm test`.
playThroughFleet({ configured: true });
