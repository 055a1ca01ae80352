// A bundle of its own: Graphviz is larger than the rest of the command line, which every command has to read.
import { instance } from '@viz-js/viz';

export async function dotToSvg(dot: string): Promise<string> {
  return (await instance()).renderString(dot, { format: 'svg' }).trimEnd();
}
