import { messageOf } from '../../../lib/errors.ts';
import { unusedFields } from '../../../plugins/project-files/check.ts';
import { loadConfig } from '../../config/index.ts';
import { findWorkspace } from '../../config/workspace.ts';
import type { Session } from '../../session/contract.ts';
import { withSession } from '../session-flags.ts';
import { failed, ok, SESSION_CHECKS, warning, type Finding } from './checks.ts';

export type Report = (Finding & { check: string })[];

/** Checks the set-up for the working directory. No hook runs, and nothing of an untrusted project. */
export async function examine({ model, live }: { model?: string; live?: boolean }): Promise<Report> {
  // The launcher has already replaced a Node that is too old.
  const node = await run('Node', () => [ok(`${process.version} on ${process.platform} ${process.arch}`)]);
  const config = await run('Config', checkConfig);
  const known = [...node, ...config];
  if (config.some(({ status }) => status === 'failed')) return known;
  // An interactive session would run the SessionStart hooks.
  const report = [
    ...known,
    ...(await withSession({ settings: { model } }, (session) => examineSession(session, known))),
  ];
  if (!live || report.some(({ check, status }) => check === 'Credentials' && status === 'failed')) return report;
  const findings = await (await import('./live-check.ts')).liveCheck(model);
  return [...report, ...findings.map(([check, finding]) => ({ check, ...finding }))];
}

async function checkConfig(): Promise<Finding[]> {
  const config = await loadConfig({ workspace: findWorkspace(process.cwd(), process.env), interactive: true });
  const notices = config.notices();
  const unknown = config.unknownKeys().filter((key) => !notices.some((notice) => notice.startsWith(`${key} `)));
  const problems = [
    ...notices,
    ...unknown.map(
      (key) => `${key} is not one of claw's settings, so claw ignores it. Remove it unless Claude Code uses it.`,
    ),
  ];
  return problems.length > 0 ? problems.map(warning) : [ok('valid ("claw config" shows it)')];
}

async function examineSession(session: Session, known: Report): Promise<Report> {
  const notices: string[] = [];
  // Subscribing hands over the notices of the start. Later ones come from the checks, which report for themselves.
  const unsubscribe = session.subscribe((event) => {
    if (event.type === 'notice' && event.level !== 'info') notices.push(event.text);
  });
  unsubscribe();
  const checks = Object.entries(SESSION_CHECKS).map(([name, check]) => run(name, () => check(session.host)));
  const report = (await Promise.all(checks)).flat();
  const isReported = (notice: string): boolean =>
    notice.includes('"claw trust"') || [...known, ...report].some(({ text }) => text.includes(notice));
  const others = [...notices.filter((notice) => !isReported(notice)), ...unusedFields(session.host)];
  const files =
    others.length > 0 ? others.map(warning) : [ok('no memory file, rule, command, skill or agent is broken')];
  return [...(await run('Project files', () => files)), ...report];
}

async function run(check: string, look: () => Finding[] | Promise<Finding[]>): Promise<Report> {
  try {
    return (await look()).map((finding) => ({ check, ...finding }));
  } catch (error) {
    return [{ check, ...failed(messageOf(error)) }];
  }
}
