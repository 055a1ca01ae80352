import { playThroughFleet } from '../conformance/through-fleet.js';

playThroughFleet((name) => !name.startsWith('seeds/'));
