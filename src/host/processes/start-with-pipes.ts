import fs from 'node:fs';
import net from 'node:net';
import os from 'node:os';
import path from 'node:path';
import type { Child } from '../../sdk/index.ts';
import type { Launch, Supervisor } from './supervisor.ts';

const { O_RDONLY, O_WRONLY, O_NONBLOCK } = fs.constants;

/** Node connects a child by sockets and has no pipes of its own, so these are named ones whose names are removed. */
export async function startWithPipes(supervisor: Supervisor, launch: Launch): Promise<Child> {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'claw-pipes-'));
  const writers: number[] = [];
  function open(file: string): { reader: net.Socket; writer: number } {
    const reader = new net.Socket({ fd: fs.openSync(file, O_RDONLY | O_NONBLOCK), writable: false });
    const writer = fs.openSync(file, O_WRONLY);
    writers.push(writer);
    return { reader: reader.on('error', () => {}), writer };
  }
  try {
    const files = [path.join(folder, 'out'), path.join(folder, 'err')] as const;
    await supervisor.cleanup.makePipes(files);
    const [out, err] = [open(files[0]), open(files[1])];
    const child = await supervisor.start(launch, { stdout: out.writer, stderr: err.writer });
    return { ...child, stdout: out.reader, stderr: err.reader };
  } finally {
    // A reader closes by itself once no writer is left.
    for (const writer of writers) fs.closeSync(writer);
    fs.rmSync(folder, { recursive: true, force: true });
  }
}
