// What the cleanup process runs when claw was killed while it monitored git's folders: `check-git-dirs <baseline file>`.
import * as z from 'zod';
import { readStateFile } from '../../../lib/files/state-file.ts';
import type { Workspace } from '../../../sdk/index.ts';
import { baselineSchema, removeViolations, scan } from './violations.ts';

const saved = readStateFile(process.argv[2] ?? '', baselineSchema.extend({ workspace: z.custom<Workspace>() }));
if (saved) void scan(saved.workspace, saved).then(({ items }) => removeViolations(saved.workspace, saved, items));
