import fs from 'node:fs';
import path from 'node:path';
import { isInside, resolvePath, statOf } from '../../../lib/files/paths.ts';
import { messageOf, textOf, type Context } from '../../../sdk/index.ts';
import { mentionsIn } from '../markdown.ts';
import type { Reader } from '../reader.ts';
import { Arguments } from './arguments.ts';
import { folderNote, loadSkill, mayPreapprove, type Skill } from './skills.ts';

const CODE_SPAN = /(?<!`)(?<ticks>`{1,2})(?!`).*?(?<!`)\k<ticks>(?!`)/;
/** !`command`, or a fenced block that opens with an exclamation mark. */
const SHELL_PART = /((?<=^|\s)!`[^`\n]+`|^[ \t]*```![ \t]*\n(?:(?!```)[^])*```[ \t]*$)/m;
/** A mark inside a code span, as in `ship !`, is only shown. */
const SHELL_PART_OR_SPAN = new RegExp(`${SHELL_PART.source}|${CODE_SPAN.source}`, 'gm');
/** Prompts written for Claude Code count on exit code 1 being no failure after any of these. */
const ENDS_IN_TEST =
  /(^|[|;&\n])\s*([ef]?grep|rg|diff|find|test|\[|git (diff|grep))\s('[^']*'|"[^"]*"|>&|[^|;&\n'"])*$/;
const EXIT_1 = /\[Exit code 1(: [^\]\n]+)?\.\]$/;
const MAX_ATTACHMENTS = 50;

/** The prompt that a skill stands for now: its file as it is, with arguments, command output and named files. */
export async function expandSkill(listed: Skill, line: string, reader: Reader, context: Context): Promise<string> {
  const skill = await loadSkill(listed, reader);
  if (!skill) throw new Error(`${reader.label(listed.file)} can no longer be read.`);
  await preapprove(skill, reader, context);

  const args = new Arguments(line, skill.argumentNames, {
    CLAUDE_SKILL_DIR: path.dirname(skill.file),
    CLAUDE_PROJECT_DIR: context.root,
    CLAUDE_SESSION_ID: context.host.conversation.id(),
  });
  const parts = splitAtCommands(skill.body);
  let text = '';
  for (const [index, part] of parts.entries()) {
    const isCommand = index % 2 === 1;
    text += isCommand
      ? await run(args.fillCommand(part.replaceAll(/^\s*(```!|!`)|`+\s*$/g, '').trim()), context)
      : args.fillText(part);
  }
  // Only the file's own mentions count: command output may hold any text.
  const mentions = mentionsIn(parts.filter((_, index) => index % 2 === 0).join(' ')).map((name) => args.fillText(name));
  return [
    folderNote(skill),
    text,
    !args.used && line !== '' && `ARGUMENTS: ${line}`,
    ...(await attach(mentions, skill, reader, context)),
  ]
    .filter(Boolean)
    .join('\n\n');
}

/** Text and commands in turn, with the commands at odd places. */
function splitAtCommands(body: string): string[] {
  const parts: string[] = [];
  let end = 0;
  for (const { 1: command, index } of body.matchAll(SHELL_PART_OR_SPAN)) {
    if (command === undefined) continue;
    parts.push(body.slice(end, index), command);
    end = index + command.length;
  }
  return [...parts, body.slice(end)];
}

async function preapprove(skill: Skill, reader: Reader, { host, cwd }: Context): Promise<void> {
  if (!(await mayPreapprove(skill, reader))) {
    const folder = path.dirname(skill.place.folder);
    const where = isInside(cwd, folder) ? '' : ` in ${reader.label(folder)}`;
    return reader.warn(skill.file, `has allowed-tools, which count only after "claw trust"${where}.`);
  }
  for (const rule of skill.allowedTools) {
    try {
      host.permissions.allowForTurn([rule]);
    } catch (error) {
      reader.warn(skill.file, `has a rule in allowed-tools that was left out: ${messageOf(error)}`);
    }
  }
}

/** A failure stops the prompt, which would otherwise be followed without what it builds on. */
async function run(command: string, { host, signal }: Context): Promise<string> {
  const result = await host.tools.call('bash', { command }, signal);
  signal.throwIfAborted();
  const output = textOf(result.content).trimEnd();
  if (!result.isError || (ENDS_IN_TEST.test(command) && EXIT_1.test(output)))
    return output.replace(EXIT_1, '').trimEnd();
  throw new Error(`The prompt was not used, since its command "${command}" did not succeed:\n${output}`);
}

async function attach(names: string[], skill: Skill, reader: Reader, context: Context): Promise<string[]> {
  const folders = skill.kind === 'skill' ? [path.dirname(skill.file), context.cwd] : [context.cwd, context.root];
  const files = names.flatMap((name) => {
    const candidates = folders.map((folder) => resolvePath(name, { cwd: folder, home: reader.workspace.home }));
    return candidates.find((file) => statOf(file)?.isFile()) ?? [];
  });
  if (files.length > MAX_ATTACHMENTS) reader.warn(skill.file, `names too many files: ${MAX_ATTACHMENTS} are attached.`);
  const attached: string[] = [];
  for (const file of files.slice(0, MAX_ATTACHMENTS)) {
    if (!(await reader.mayRead(file, fs.realpathSync(file), skill.place, fs.realpathSync(skill.file)))) continue;
    const { content } = await context.host.tools.call('read_file', { path: file }, context.signal);
    attached.push(`Contents of ${reader.label(file)}:\n${textOf(content) || '(not text: open it with read_file)'}`);
  }
  return attached;
}
