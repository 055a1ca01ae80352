import { defineGrains } from 'saltern';

export default defineGrains({
  async collect({ grains, host }) {
    const { stdout } = await host.query({ argv: ['getconf', 'LONG_BIT'] });
    return { role: grains.id.replace(/\d.*/, ''), word_bits: Number(stdout) };
  },
});
