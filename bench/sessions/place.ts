import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { toLine } from '../../src/host/history/log-line.ts';
import { startScriptedModel, type ScriptStep } from '../../src/host/model/scripted/server.ts';
import { quantile } from '../terminal/rig.ts';

export const CLAW = path.resolve(import.meta.dirname, '../../bin/run.js');
export const median = (values: number[]): number => quantile(values, 0.5);

export type Place = Awaited<ReturnType<typeof openPlace>>;

export async function withPlace<T>(use: (place: Place) => Promise<T>): Promise<T> {
  const place = await openPlace();
  return use(place).finally(place.close);
}

/** A scratch home and git project, an environment built from nothing, and a scripted model. */
async function openPlace() {
  const root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'claw-bench-')));
  const [HOME, cwd] = [path.join(root, 'home'), path.join(root, 'project')];
  const steps: ScriptStep[] = [];
  let firstRequestAt: number | undefined;
  let [repliedAt, waitedMs] = [0, 0];
  const model = await startScriptedModel({
    record: false,
    async otherwise(request) {
      if (request.results.length > 0) waitedMs += request.receivedAt - repliedAt;
      firstRequestAt ??= request.receivedAt;
      if (JSON.stringify(request.body.messages.at(-1)?.content.at(-1)).includes('your summary')) return 'A summary.';
      const step = steps.shift() ?? 'Done.';
      const reply = typeof step === 'function' ? await step(request) : step;
      repliedAt = performance.now();
      return reply;
    },
  });
  const PATH = `${path.dirname(process.execPath)}:/usr/bin:/bin`;
  const env = { HOME, PATH, LANG: 'C.UTF-8', ANTHROPIC_API_KEY: 'scripted', ANTHROPIC_BASE_URL: model.url };
  fs.mkdirSync(HOME);
  execFileSync('git', ['init', '-q', '-b', 'main', cwd], { env });
  const log = (): string => fs.globSync(path.join(HOME, '.claw/projects/*/sessions/*.jsonl'))[0] ?? '';

  return {
    cwd,
    env,
    log,
    play: (...more: ScriptStep[]) => void steps.push(...more),
    spawn: (args: string[]) => spawn(CLAW, args, { cwd, env }),
    repeatTurn: (count: number) => repeatTurn(log(), count),
    write(name: string, text: string) {
      fs.mkdirSync(path.dirname(path.join(cwd, name)), { recursive: true });
      fs.writeFileSync(path.join(cwd, name), text);
    },
    /** The time that the model has waited for tool results since this was last asked. */
    msBetweenRequests() {
      const ms = waitedMs;
      waitedMs = 0;
      return ms;
    },
    async run(args: string[], { watchMemory = false } = {}) {
      firstRequestAt = undefined;
      const startedAt = performance.now();
      const child = spawn(CLAW, args, { cwd, env, stdio: ['ignore', 'ignore', 'inherit'] });
      let peakMb = 0;
      const watch = watchMemory ? setInterval(() => (peakMb = Math.max(peakMb, memoryMb(child.pid!))), 50) : undefined;
      const [code] = await once(child, 'exit').finally(() => clearInterval(watch));
      if (code !== 0) throw new Error(`claw ${args.join(' ')} exited with ${code}.`);
      return { ms: performance.now() - startedAt, msToRequest: (firstRequestAt ?? Number.NaN) - startedAt, peakMb };
    },
    close() {
      model.close();
      fs.rmSync(root, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}

/** Makes a conversation of one turn longer, by repeating that turn. */
export function repeatTurn(file: string, count: number): void {
  const [header, ...lines] = fs.readFileSync(file, 'utf8').trim().split('\n');
  const start = lines.findIndex((line) => line.includes('"type":"prompt"'));
  const turns = Array.from({ length: count }, (_, turn) =>
    lines.slice(start).map((line) => line.replaceAll('toolu_', `toolu_${turn}`)),
  );
  const entries = [...lines.slice(0, start), ...turns.flat()].map((line, index) =>
    toLine({
      ...JSON.parse(line),
      sum: undefined,
      id: `${index}`,
      parentId: index === 0 ? null : `${index - 1}`,
    }).trimEnd(),
  );
  fs.writeFileSync(file, `${[header, ...entries].join('\n')}\n`);
}

/** The memory of a process and its descendants, with each shared page counted once. */
function memoryMb(pid: number): number {
  try {
    const own = Number(/^Pss:\s+(\d+)/m.exec(fs.readFileSync(`/proc/${pid}/smaps_rollup`, 'utf8'))?.[1] ?? 0) / 1024;
    const children = fs.readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').split(' ').filter(Boolean);
    return children.reduce((sum, child) => sum + memoryMb(Number(child)), own);
  } catch {
    // The process has just ended.
    return 0;
  }
}
