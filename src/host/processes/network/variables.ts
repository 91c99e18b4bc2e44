import type { Environment } from '../environment.ts';

/** Programs differ in the letter case that they read. With `directLoopback`, localhost is the sandbox's own. */
export function proxyVariables(port: number, directLoopback: boolean): Environment {
  const url = `http://127.0.0.1:${port}`;
  const variables = {
    HTTP_PROXY: url,
    HTTPS_PROXY: url,
    ALL_PROXY: url,
    NO_PROXY: directLoopback ? 'localhost,127.0.0.1,::1,0.0.0.0' : '',
  };
  const lowerCase = Object.entries(variables).map(([name, value]) => [name.toLowerCase(), value] as const);
  return { ...variables, ...Object.fromEntries(lowerCase), NODE_USE_ENV_PROXY: '1' };
}
