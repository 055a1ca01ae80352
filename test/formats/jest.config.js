import root from '../../jest.config.js';

// Only for take-fixture.sh.
export default {
  ...root.projects[0],
  rootDir: '../..',
  testMatch: ['<rootDir>/test/formats/take-fixture.ts'],
  testTimeout: 600_000,
};
