import { parseArgs } from 'node:util';
import type { GitRemote } from '../../permissions/git-ssh.ts';

const DESTINATION = /^(?:\w[\w.+-]*@)?([a-z\d][\w.-]*)$/i;
/** No shell finds a meaning in these, nor a rule's pattern. A space stands only between quotes. */
const REPOSITORY = /^(?!-)(?!(.*\/)?\.\.(\/|$))[\p{L}\p{N}_.~/@%+ -]+$/u;
const GIT_COMMAND = /^git-(?<service>upload-pack|upload-archive|receive-pack) '(?<path>[^']+)'$/;
const LFS_COMMAND = /^git-lfs-authenticate (?<path>\S+) (?<service>download|upload)$/;

/** The options that git and git-lfs give ssh. Only the port is used. */
const OPTIONS = {
  port: { type: 'string', short: 'p' },
  option: { type: 'string', short: 'o', multiple: true },
  ipv4: { type: 'boolean', short: '4' },
  ipv6: { type: 'boolean', short: '6' },
} as const;

/** Reads the arguments meant for ssh. It throws unless they are one of git's commands on one repository. */
export function parseGitSshCall(args: string[]): { remote: GitRemote; command: string } {
  const { values, positionals } = parseArgs({ args, options: OPTIONS, allowPositionals: true });
  const [destination = '', ...words] = positionals;
  const command = words.join(' ');
  const host = DESTINATION.exec(destination)?.[1];
  const port = values.port === undefined ? undefined : Number(values.port);
  const { service, path = '' } = (GIT_COMMAND.exec(command) ?? LFS_COMMAND.exec(command))?.groups ?? {};
  if (host === undefined) throw new Error(`"${destination}" is not a host's name or IPv4 address, or user@ and one.`);
  if (port !== undefined && !(Number.isInteger(port) && port > 0 && port < 65_536)) {
    throw new Error(`"${values.port}" is not a port.`);
  }
  if (!REPOSITORY.test(path)) {
    throw new Error(`SSH in the sandbox only fetches or pushes a repository with a plain path, and not: ${command}`);
  }
  const action = service === 'receive-pack' || service === 'upload' ? 'push' : 'fetch';
  return { remote: { action, destination, host, port, path }, command };
}
