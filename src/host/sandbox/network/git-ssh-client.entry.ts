// What git runs in place of ssh, inside a sandbox. See git-ssh.ts.
import http from 'node:http';
import { GIT_SSH_PORT } from './protocol.ts';

const call = { args: process.argv.slice(2), protocol: process.env.GIT_PROTOCOL };
const path = `/${encodeURIComponent(JSON.stringify(call))}`;

function end(complaint: string | Buffer, exitCode: number): void {
  if (process.exitCode !== undefined) return;
  process.stderr.write(complaint);
  process.exitCode = exitCode;
  process.stdin.destroy();
  request.destroy();
}

function fail(error: Error): void {
  end(`claw: git over SSH failed: ${error.message}\n`, 255);
}

const request = http.request({ host: '127.0.0.1', port: GIT_SSH_PORT, method: 'POST', path }, (response) => {
  response.on('error', fail).pipe(process.stdout);
  response.on('end', () => end(Buffer.from(response.trailers.stderr ?? '', 'base64'), Number(response.trailers.exit)));
});
request.on('error', fail).flushHeaders();
process.stdin.pipe(request);
