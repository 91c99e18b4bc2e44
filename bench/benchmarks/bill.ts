// What the same calls cost through each agent: its prompt, the form of its results, its use of the cache and of the window.
import fs from 'node:fs';
import path from 'node:path';
import { claude, claw, pi, type Call } from '../harness/agents.ts';
import { besidePeers, type Benchmark, type PeerWorkload } from '../harness/benchmark.ts';
import { installPackages, PEERS, type Packages } from '../harness/install.ts';
import { Meter, TOKENIZER, type ReplyBlock } from '../harness/meter.ts';
import { hasResult, LAST_REPLY, type Step } from '../harness/model.ts';
import { times } from '../harness/numbers.ts';
import { commitAll, type Stage } from '../harness/stage.ts';

const MATERIAL = path.join(PEERS, 'material');
const QS_VERSION = '6.17.2';
/** Real code to work on, and what the tests of qs need. */
const MATERIAL_PACKAGES: Packages = {
  qs: QS_VERSION,
  rxjs: '7.8.2',
  commander: '15.1.0',
  'iconv-lite': '0.5.2',
  tape: '5.12.0',
  'es-value-fixtures': '1.7.1',
  'for-each': '0.3.5',
  'has-bigints': '1.1.0',
  'has-override-mistake': '1.0.1',
  'has-property-descriptors': '1.0.2',
  'has-proto': '1.2.0',
  'mock-property': '1.1.2',
  'object-inspect': '1.14.0',
  'safer-buffer': '2.1.2',
};
const WORDS = ['check', 'the', 'caller', 'then', 'change', 'this', 'value'];
const WORDS_BEFORE_A_CALL = 60;
const WORDS_IN_A_SUMMARY = 2000;

interface Task {
  calls: Call[];
  /** For some calls, a text that the model needs from the result. Leaving it out would be a false saving. */
  needs: Record<number, string>;
}

function copyMaterial(stage: Stage, from: string, to = '.'): void {
  fs.cpSync(path.join(MATERIAL, 'node_modules', from), path.join(stage.cwd, to), {
    recursive: true,
    verbatimSymlinks: true,
    filter: (file) => !file.endsWith('.map'),
  });
}

function bugFix(stage: Stage): Task {
  const [right, wrong] = ['var next = getMaxIndex(target) + 1;', 'var next = keys.length;'];
  for (const part of ['lib', 'test', 'README.md']) copyMaterial(stage, `qs/${part}`, part);
  copyMaterial(stage, '.', 'node_modules');
  stage.sh('rm -r node_modules/qs');
  const scripts = { test: "tape 'test/**/*.js'" };
  stage.write('package.json', { name: 'qs', version: QS_VERSION, main: 'lib/index.js', scripts });
  stage.write('.gitignore', 'node_modules\n');
  const file = stage.write('lib/utils.js', stage.read('lib/utils.js').replace(right, wrong));
  const { bash, grep, read, edit } = stage.call;
  const test = bash('npm test');
  return {
    calls: [test, grep('mergeIntoOverflow'), read(file), edit(file, wrong, right), test, read(file)],
    needs: { 0: 'not ok 885', 2: wrong, 4: '# pass  2267' },
  };
}

function noisyBuild(stage: Stage): Task {
  stage.write(
    'build.sh',
    String.raw`for i in $(seq 400); do
  printf '\r\033[32mDownloading\033[0m [%-40s] %d/400' "$(printf '=%.0s' $(seq $((i / 10))))" $i
done
echo
for i in $(seq 300); do
  echo 'WARN  peer dependency left-pad@1 is deprecated'
  [ $i = 150 ] && printf '\033[31merror\033[0m: cannot find module ./pelican\n'
done
exit 1`,
  );
  return { calls: times(2, () => stage.call.bash('bash build.sh')), needs: { 0: 'cannot find module ./pelican' } };
}

function longTask(stage: Stage): Task {
  for (const from of ['rxjs/src', 'rxjs/dist/cjs', 'commander/lib', 'iconv-lite/encodings']) {
    copyMaterial(stage, from, path.basename(from));
  }
  const names = stage.sh("find . -path ./.git -prune -o -name '*.[jt]s' -size +3k -size -40k -print | sort");
  const { bash, read, edit } = stage.call;
  const calls = names
    .trim()
    .split('\n')
    .flatMap((name, index) => {
      const [file, text] = [path.join(stage.cwd, name), stage.read(name)];
      const line = text.split('\n').findLast((one) => /^[ -~]{31,99}$/.test(one) && text.split(one).length === 2);
      if (line === undefined) return [];
      return [
        read(file),
        edit(file, line, `${line} // checked ${index}`),
        bash(`git diff -- ${name}`),
        bash(`git log -1 --format=%s && tail -40 ${name}`),
      ];
    });
  return { calls, needs: { [calls.length - 2]: '// checked' } };
}

function prose(words: number, seed: number): ReplyBlock {
  return { text: times(words, (index) => WORDS[(index * seed + index) % WORDS.length]).join(' ') };
}

function billed(title: string, prepare: (stage: Stage) => Task): PeerWorkload {
  return {
    title,
    async measure(stage) {
      const { calls, needs } = prepare(stage);
      commitAll(stage.cwd);
      const meter = new Meter();
      // The agent is told the metered count, since that decides when it compacts.
      const reply =
        (...blocks: ReplyBlock[]): Step =>
        ({ body }) => ({ blocks, usage: body && { input_tokens: meter.add(body, blocks) } });
      stage.model.onSideRequest = reply(prose(WORDS_IN_A_SUMMARY, 3));
      const steps = calls.map((call, index) => reply(prose(WORDS_BEFORE_A_CALL, index), call));
      const { exchanges } = await stage.prompt([...steps, reply({ text: LAST_REPLY })]);
      const missing = Object.entries(needs).filter(([step, text]) => !hasResult(exchanges, Number(step), text));
      return { cents: meter.cents, 'needed facts not shown': missing.length };
    },
  };
}

export const bill: Benchmark = besidePeers({
  title: 'What a task costs',
  agents: [claw, claude, pi],
  runs: 1,
  isFresh: true,
  install() {
    installPackages(PEERS, TOKENIZER);
    installPackages(MATERIAL, MATERIAL_PACKAGES);
  },
  workloads: {
    fix: billed('A bug fix: test, search, read, edit, test, read', bugFix),
    noise: billed('A build with progress bars and warnings, twice', noisyBuild),
    long: billed('A long task of 520 reads, edits and commands', longTask),
  },
});
