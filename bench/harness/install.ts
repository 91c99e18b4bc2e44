// What the benchmarks need besides claw: system programs, and npm packages that are not claw's own.
import fs from 'node:fs';
import path from 'node:path';
import { execaSync } from 'execa';
import * as z from 'zod';

export const REPOSITORY: string = path.resolve(import.meta.dirname, '../..');
export const PEERS: string = path.resolve(process.env.PEERS || path.join(REPOSITORY, 'bench/.peers'));

/** Each program, and the Debian package that has it. pi searches with the system's ripgrep. */
const PROGRAMS = {
  unshare: 'util-linux',
  setpriv: 'util-linux',
  ip: 'iproute2',
  time: 'time',
  git: 'git',
  bwrap: 'bubblewrap',
  rg: 'ripgrep',
};
const PROGRAM_FOLDERS = ['/usr/bin', '/bin', '/usr/sbin', '/sbin'];
const NPM_INSTALL = ['install', '--ignore-scripts', '--no-audit', '--no-fund'];

/** Exact versions, by the package's name. */
export type Packages = Record<string, string>;

export function checkPrograms(): void {
  if (process.platform !== 'linux') throw new Error('The benchmarks need Linux, for network namespaces and /proc.');
  const missing = Object.entries(PROGRAMS).filter(
    ([program]) => !PROGRAM_FOLDERS.some((folder) => fs.existsSync(path.join(folder, program))),
  );
  if (missing.length === 0) return;
  const programs = missing.map(([program]) => program).join(', ');
  const packages = [...new Set(missing.map(([, name]) => name))].join(' ');
  throw new Error(`The benchmarks need ${programs}. On Debian or Ubuntu, run: sudo apt-get install ${packages}`);
}

export function installedVersion(folder: string, name: string): string | undefined {
  const file = path.join(folder, 'node_modules', name, 'package.json');
  if (!fs.existsSync(file)) return undefined;
  return z.object({ version: z.string() }).parse(JSON.parse(fs.readFileSync(file, 'utf8'))).version;
}

/** Installs those of the packages that the folder lacks, or has at another version. */
export function installPackages(folder: string, packages: Packages): void {
  const missing = Object.entries(packages).filter(([name, version]) => installedVersion(folder, name) !== version);
  if (missing.length === 0) return;
  fs.mkdirSync(folder, { recursive: true });
  npmInstall(folder, ['--save-exact', ...missing.map(([name, version]) => `${name}@${version}`)]);
}

/** Installs a folder of the repository that has its own lock file, as `scripts/setup` does. */
export function installFolder(folder: string): void {
  if (!fs.existsSync(path.join(folder, 'node_modules'))) npmInstall(folder, ['--no-save', '--omit=optional']);
}

function npmInstall(folder: string, args: string[]): void {
  console.error(`Installing into ${folder}`);
  // The standard output is for the tables alone.
  execaSync('npm', [...NPM_INSTALL, '--prefix', folder, ...args], { stdout: 2, stderr: 'inherit' });
}
