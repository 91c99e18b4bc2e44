import path from 'node:path';
import { isInside, realPath } from '../../lib/files/paths.ts';

/** Git config that starts no program, whatever its value. Git lists sections and names in lower case. */
const INERT_KEY = new RegExp(
  `^(${[
    'core.(repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|precomposeunicode|symlinks|autocrlf)',
    'core.(eol|safecrlf|whitespace|quotepath|abbrev|commentchar|compression|longpaths|excludesfile|ignorestat)',
    'core.(sparsecheckout|sparsecheckoutcone|untrackedcache|splitindex|commitgraph|preloadindex|sharedrepository)',
    'extensions.(objectformat|refstorage|worktreeconfig|partialclone|relativeworktrees)',
    '(user|author|committer).(name|email|signingkey|useconfigonly)',
    'remote.(pushdefault|.+[.](url|pushurl|fetch|push|mirror|tagopt|prune|prunetags|followremotehead|gh-resolved))',
    'remote..+[.](promisor|partialclonefilter|skipfetchall|skipdefaultupdate)',
    'branch.(?!.*mergeoptions$).+',
    'submodule.(active|recurse|fetchjobs|.+[.](url|active|branch|ignore|shallow|fetchrecursesubmodules))',
    '(advice|blame|checkout|color|column|feature|index|pack|rerere|status|tag|worktree)..+',
    'commit.(gpgsign|verbose|cleanup|template|status)',
    'pull.(rebase|ff|autostash)',
    'push.(default|autosetupremote|followtags|recursesubmodules)',
    'fetch.(prune|prunetags|all|parallel|recursesubmodules|writecommitgraph)',
    'rebase.(autostash|autosquash|updaterefs|forkpoint|rebasemerges|abbreviatecommands|missingcommitscheck|stat)',
    'core.(bigfilethreshold|attributesfile|notesref|multipackindex|checkstat|trustctime|fsync)',
    '(grep|i18n|notes|stash|versionsort)..+',
    'gitflow.(branch|prefix)[.].+',
    'merge.(ff|conflictstyle|log|autostash|renames|renamelimit|renormalize)',
    'diff.(algorithm|renames|renamelimit|colormoved|context|mnemonicprefix|noprefix|submodule|ignoresubmodules)',
    'log.(date|decorate|follow|abbrevcommit)',
    'gc.(auto|autodetach|pruneexpire|reflogexpire|reflogexpireunreachable)',
    'maintenance.(auto|strategy)',
    'init.defaultbranch',
    'apply.whitespace',
    'http.(postbuffer|version)',
    'lfs.(repositoryformatversion|.+[.](access|locksverify))',
  ]
    .map((key) => key.replace('.', '[.]'))
    .join('|')})$`,
  's',
);

/** Keys that take either one of these values or a command. */
const INERT_VALUES: [key: RegExp, value: RegExp][] = [
  [/^(core\.fsmonitor|pager\..+)$/s, /^(true|false|)$/],
  [/^submodule\..+\.update$/s, /^(checkout|rebase|merge|none)$/],
  // With arguments, an alias could pass `-c` or `--exec`.
  [/^alias\./, /^[a-z][a-z-]*$/],
];

/** Whether a setting in the config `file` can neither run a program nor send git's writes out of the `writable` folders. */
export function isInertSetting(key: string, value: string, file: string, writable: readonly string[]): boolean {
  if (key !== 'core.worktree')
    return INERT_KEY.test(key) || INERT_VALUES.some((inert) => inert[0].test(key) && inert[1].test(value));
  const workTree = realPath(path.isAbsolute(value) ? value : `${path.dirname(file)}/${value}`);
  return writable.some((folder) => isInside(workTree, folder));
}
