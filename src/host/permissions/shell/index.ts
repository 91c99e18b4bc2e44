// All that needs the bash parser, behind one lazy import.
export { analyzeShell } from '../../../lib/bash/analyze.ts';
export { coverLine } from './cover.ts';
export { expansionsOf } from './definitions.ts';
export { couldRun } from './match.ts';
export { pathsIn } from './paths.ts';
