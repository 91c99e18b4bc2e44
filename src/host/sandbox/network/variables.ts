import { shellQuote } from '../../../lib/bash/quote.ts';
import { entryPath } from '../../../lib/installation.ts';
import type { Environment } from '../../processes/environment.ts';

/** Programs differ in the letter case that they read. With `directLoopback`, localhost is the sandbox's own. */
export function proxyVariables(port: number, directLoopback: boolean, env: Environment): Environment {
  const url = `http://127.0.0.1:${port}`;
  const direct = directLoopback ? ['localhost', '127.0.0.1', '::1', '0.0.0.0'] : [];
  const variables = { HTTP_PROXY: url, HTTPS_PROXY: url, ALL_PROXY: url, NO_PROXY: direct.join(',') };
  const lowerCase = Object.entries(variables).map(([name, value]) => [name.toLowerCase(), value] as const);
  // Java reads none of those. Of two values for a property, the later counts.
  const java = [
    env.JAVA_TOOL_OPTIONS ?? [],
    ['http', 'https'].map((scheme) => `-D${scheme}.proxyHost=127.0.0.1 -D${scheme}.proxyPort=${port}`),
    `-Dhttp.nonProxyHosts=${direct.join('|').replace('::1', '[::1]')}`,
    // Maven 3.9 ignores Java's proxy without this.
    '-Daether.connector.http.useSystemProperties=true',
  ];
  return {
    ...variables,
    ...Object.fromEntries(lowerCase),
    NODE_USE_ENV_PROXY: '1',
    JAVA_TOOL_OPTIONS: java.flat().join(' '),
  };
}

export function gitSshVariables(): Environment {
  const client = shellQuote(process.execPath, entryPath('git-ssh-client'));
  return { GIT_SSH_COMMAND: `/usr/bin/env -i GIT_PROTOCOL="$GIT_PROTOCOL" ${client}`, GIT_SSH_VARIANT: 'ssh' };
}
