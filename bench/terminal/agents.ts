import fs from 'node:fs';
import path from 'node:path';
import type { ScriptedBlock } from '../../src/host/model/scripted/reply.ts';

export const API_KEY = 'scripted-key';
const MODEL = 'claude-opus-5-6';

export interface Place {
  home: string;
  cwd: string;
  url: string;
}

export interface Agent {
  name: string;
  bin: string;
  args: string[];
  /** Answers the first-run questions ahead of time, and returns the agent's own variables. */
  prepare(place: Place): Record<string, string>;
  read(file: string): ScriptedBlock;
}

function writeJson(file: string, value: object): void {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, JSON.stringify(value));
}

export const claw: Agent = {
  name: 'claw',
  bin: path.resolve(import.meta.dirname, '../../bin/run.js'),
  args: ['--model', MODEL],
  prepare: () => ({}),
  read: (file) => ({ tool: 'read_file', input: { path: file } }),
};

/** The peers that are installed in the folder that PEERS names. */
export function installedPeers(): Agent[] {
  if (process.env.PEERS === undefined) return [];
  const modules = path.resolve(process.env.PEERS, 'node_modules');
  const peers: Agent[] = [
    {
      name: 'claude',
      bin: path.join(modules, `@anthropic-ai/claude-code-linux-${process.arch}/claude`),
      args: ['--model', MODEL],
      prepare({ home, cwd }) {
        writeJson(path.join(home, '.claude.json'), {
          hasCompletedOnboarding: true,
          customApiKeyResponses: { approved: [API_KEY], rejected: [] },
          projects: { [cwd]: { hasTrustDialogAccepted: true } },
        });
        return { CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1' };
      },
      read: (file) => ({ tool: 'Read', input: { file_path: file } }),
    },
    {
      name: 'pi',
      bin: path.join(modules, '.bin/pi'),
      args: ['--provider', 'anthropic', '--model', MODEL],
      prepare({ home, url }) {
        writeJson(path.join(home, '.pi/agent/models.json'), { providers: { anthropic: { baseUrl: url } } });
        return { PI_OFFLINE: '1' };
      },
      read: (file) => ({ tool: 'read', input: { path: file } }),
    },
  ];
  return peers.filter((peer) => fs.existsSync(peer.bin));
}
