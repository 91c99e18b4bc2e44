const PORT_IN_USE =
  /EADDRINUSE|address (already )?in use|\bport\b.{0,40}(in use|taken|not available)|running on port|kill: usage/i;
const NAMES_PORT = /(:|port )\d{4,5}\b/i;
const NO_ROUTE =
  /could not resolve host|EAI_AGAIN|ENETUNREACH|network is unreachable|name resolution|UnknownHostException/i;
const MAX_LISTED_PORTS = 12;

/** The system's errors do not mention the sandbox, so these do where a failed command's output may come from it. */
export function networkFailureNotes(output: string, hostPorts: readonly number[]): string[] {
  const noRoute = 'The sandbox reaches the network only through its HTTP proxy ($HTTPS_PROXY), and has no DNS.';
  return [...heldPortNotes(output, hostPorts), ...(NO_ROUTE.test(output) ? [noRoute] : [])];
}

function heldPortNotes(output: string, hostPorts: readonly number[]): string[] {
  const complaints = output.split('\n').filter((line) => PORT_IN_USE.test(line));
  const numbers = complaints.flatMap((line) => line.match(/\b\d+\b/g) ?? []).map(Number);
  const named = hostPorts.filter((port) => numbers.includes(port));
  // Some programs, such as Python's, do not say which port they wanted.
  const ports = named.length > 0 || complaints.every((line) => NAMES_PORT.test(line)) ? named : hostPorts;
  if (ports.length === 0) return [];
  const list = ports.slice(0, MAX_LISTED_PORTS).join(', ') + (ports.length > MAX_LISTED_PORTS ? ' and more' : '');
  const held = ports.length === 1 ? `Port ${list} is held by a program` : `Ports ${list} are held by programs`;
  return [`${held} outside this sandbox, which commands cannot see or kill. Use another port for a new server.`];
}
