import { playThroughFleet } from './through-fleet.js';

playThroughFleet({ configured: false });
