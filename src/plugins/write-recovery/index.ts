import path from 'node:path';
import { namesIn } from '../../lib/files/disk.ts';
import { definePlugin } from '../../sdk/index.ts';

/** Cleans up after the writes that a crash interrupted. When there were none, it costs one look at a folder. */
export default definePlugin({
  name: 'write-recovery',
  async start(host) {
    const { stateDir } = host.workspace;
    if (namesIn(path.join(stateDir, 'writes')).length === 0) return;
    const { recoverInterruptedWrites } = await import('../../lib/files/write-journal.ts');
    for (const line of recoverInterruptedWrites(stateDir)) host.notify('warning', line);
  },
});
