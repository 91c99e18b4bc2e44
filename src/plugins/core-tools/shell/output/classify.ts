/** `routine` is a test that passed or a step that went well. A `frame` is a line of a stack trace that is inside a library or came before. */
export type LineKind = 'routine' | 'problem' | 'warning' | 'frame' | 'other';

/** The lines of one call in a stack trace. */
interface Frame {
  start: number;
  end: number;
  isTop: boolean;
  isOwn: boolean;
}

/** Only so much of a line decides its kind, which bounds the time that a pattern can take. */
const JUDGED_CHARS = 400;

const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join('|'));

/** These come first, since the name of a passing test may hold any word. */
const PASSED = anyOf(
  /^\s*(ok \d|[✓✔√○↓﹣▶]|PASS(ED)?\b|SKIP\b|--- (PASS|SKIP)|=== (RUN|PAUSE|CONT|NAME)|# Subtest:|\(pass\))/,
  /^\s*(\[ +(RUN|OK|SKIPPED) +\]|Start +\d+: )|^(ok|\?) +\t/,
  /(\.\.\.? ?(ok|OK|passed|skipped|ignored)\b.{0,80}| (PASSED|SKIPPED|XFAIL)( \(.*\))?( +\[ *\d+%\])?| Passed +[\d.]+ sec| s = [.S])$/,
  /^(\S+ )?([.sx]{2,}|[.sx]+ +\[ *\d+%\])$/,
  /Tests run: \d+, Failures: 0, Errors: 0.* in \S+$/,
);
const PROGRESS = anyOf(
  /^\s*(\[\w+\] +)?((Compil|Build|Link|Download|Fetch|Install|Collect|Unpack|Prepar|Select)ing|Downloaded) /,
  /^\s*Progress\b\W{1,3}.{0,20}\d/,
  /^( +Checking|\[INFO\] (Running|Copying)) /,
  /^\s*(\[ *(\d+%|\d+\/\d+)\] |Get:\d|Setting up |Requirement already |> Task |(CC|CXX|LD|AR) )/,
  /^\S*make\[\d+\]: (Entering|Leaving)|^\S*(cc|\+\+|clang)(-\d+)? .*-[co] /,
);
const PROBLEM = anyOf(
  /^\s*(not ok\b|[✗✘✕✖×●❯]|E {2,}|\d+\) \S)|\*\*\*|[a-z](Error|Exception)\b|\bERR\b/,
  /(?<![\w/.-])([Ee]rrors?|ERRORS?|[Ff]ail(s|ed|ing|ures?)?|FAIL(ED|URES?)?|[Ff]atal|FATAL|panic(ked)?|Exception)(?![\w/-]|\.\w)/,
  /Traceback|[Aa]ssertion|Segmentation fault|undefined reference|[Cc]annot find|not found|No such file|[Tt]imed out/,
);
const WARNING = /(?<![\w/.-])(warn(ing)?|deprecated)\b|[a-z]Warning\b/i;
const FRAME = /^\s{1,40}(at|from) .{0,400}(:\d|\(<anonymous>\)|\((Native Method|Unknown Source)\))/;
const LIBRARY =
  /node_modules[\\/]|\bnode:|\(<anonymous>\)|java\.base\/|\borg\.(junit|apache\.maven|gradle)\.|\/gems\/|\/rustc\//;
const PYTHON_FRAME = /^[ |]{2,40}File ".{1,400}", line \d+, in /;
const PYTHON_LIBRARY = /\/(site|dist)-packages\/|\/lib(64)?\/python3[\d.]*\/|"<frozen /;

export function classify(lines: readonly string[]): LineKind[] {
  const kinds = lines.map((line) => kindOf(line.slice(0, JUDGED_CHARS)));
  markFrames([...oneLineFrames(lines), ...pythonFrames(lines)], lines, kinds);
  markPassingDetails(lines, kinds);
  markPassingComments(lines, kinds);
  markPassingHeadings(lines, kinds);
  markFailingStarts(lines, kinds);
  return kinds;
}

function kindOf(line: string): LineKind {
  if (PASSED.test(line)) return 'routine';
  const [problem, warning] = [line.search(PROBLEM), line.search(WARNING)];
  if (warning !== -1 && (problem === -1 || warning < problem)) return 'warning';
  if (problem !== -1) return 'problem';
  return PROGRESS.test(line) ? 'routine' : 'other';
}

/** Each frame in the project's own code is worth seeing once, and so is a top frame, which says where an error was thrown. */
function markFrames(frames: readonly Frame[], lines: readonly string[], kinds: LineKind[]): void {
  const seen = new Set<string | undefined>();
  for (const { start, end, isTop, isOwn } of frames) {
    const isShown = (isTop && isOwn) || ((isTop || isOwn) && !seen.has(lines[start]));
    kinds.fill(isShown ? 'other' : 'frame', start, end);
    seen.add(lines[start]);
  }
}

function oneLineFrames(lines: readonly string[]): Frame[] {
  return lines.flatMap((line, at) =>
    FRAME.test(line)
      ? { start: at, end: at + 1, isTop: !FRAME.test(lines[at - 1] ?? ''), isOwn: !LIBRARY.test(line) }
      : [],
  );
}

/** Python quotes a frame's source under it, further indented, and gives the top frame last. */
function pythonFrames(lines: readonly string[]): Frame[] {
  return lines.flatMap((line, start) => {
    if (!PYTHON_FRAME.test(line)) return [];
    const sourceIndent = `${line.slice(0, line.indexOf('File'))}  `;
    let end = start + 1;
    while (lines[end]?.startsWith(sourceIndent) && !PYTHON_FRAME.test(lines[end] ?? '')) end++;
    return { start, end, isTop: !PYTHON_FRAME.test(lines[end] ?? ''), isOwn: !PYTHON_LIBRARY.test(line) };
  });
}

/** TAP may follow a test with a block of YAML, and a group with its count. */
function markPassingDetails(lines: readonly string[], kinds: LineKind[]): void {
  let isInBlock = false;
  for (const [at, line] of lines.entries()) {
    const text = line.trim();
    const followsRoutine = kinds[at - 1] === 'routine';
    isInBlock = (followsRoutine && text === '---' && line !== text) || (isInBlock && line !== text);
    if (isInBlock || (followsRoutine && /^\s+1\.\.\d+$/.test(line))) kinds[at] = 'routine';
    if (text === '...') isInBlock = false;
  }
}

/** An indented title above passing tests is as routine as they are, and so is a blank line. */
function markPassingHeadings(lines: readonly string[], kinds: LineKind[]): void {
  for (let at = lines.length - 2; at >= 0; at--) {
    if (kinds[at + 1] !== 'routine') continue;
    const indent = indentOf(lines[at] ?? '');
    if (indent === -1 || (indent > 0 && indent < indentOf(lines[at + 1] ?? ''))) kinds[at] = 'routine';
  }
}

/** TAP's comments between two passing tests are titles. After a failing one they explain it. */
function markPassingComments(lines: readonly string[], kinds: LineKind[]): void {
  for (let start = 0, end = 0; start < lines.length; start = end + 1) {
    for (end = start; /^\s*# \S/.test(lines[end] ?? '') && kinds[end] !== 'routine';) end++;
    if (kinds[start - 1] === 'routine' && /^\s*ok \d/.test(lines[end] ?? '')) kinds.fill('routine', start, end);
  }
}

/** Go prints what went wrong under the line that starts a test, and may give the verdict hundreds of lines later. */
function markFailingStarts(lines: readonly string[], kinds: LineKind[]): void {
  const failed = new Set(lines.flatMap((line) => /^\s*--- FAIL: (\S+)/.exec(line)?.[1] ?? []));
  for (const [at, line] of lines.entries()) {
    if (failed.has(/^(?:=== (?:RUN|CONT|NAME)|\s*--- FAIL:) +(\S+)/.exec(line)?.[1] ?? '')) kinds[at] = 'problem';
  }
}

function indentOf(line: string): number {
  return line.search(/\S/);
}
