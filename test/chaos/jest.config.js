import root from '../../jest.config.js';

// Apart from `npm test`, because the full form takes minutes.
export default {
  ...root.projects[0],
  displayName: 'chaos',
  rootDir: '../..',
  testMatch: ['<rootDir>/test/chaos/*.chaos.ts'],
  // After a failure, clients may still be asking for their rollouts.
  forceExit: true,
  testTimeout: 3_600_000,
};
