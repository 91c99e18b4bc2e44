// What the keeper runs when claw was killed during a vigil.
import fs from 'node:fs';
import type { Workspace } from '../../../sdk/index.ts';
import { restoreBaseline, type Baseline } from './watch.ts';

const [workspace, baseline] = JSON.parse(fs.readFileSync(0, 'utf8')) as [Workspace, Baseline];
void restoreBaseline(workspace, baseline, () => {});
