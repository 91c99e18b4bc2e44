// Reviews the folder that it is run in, with one tool of its own:  node examples/library/review.ts
import { createSession, defineTool } from 'claw-code';
import * as z from 'zod';

const findings: string[] = [];

const reportFinding = defineTool({
  name: 'report_finding',
  description: 'Record one defect.',
  inputSchema: z.object({ path: z.string(), problem: z.string() }),
  requiredPermission: 'read-only',
  run({ path, problem }) {
    findings.push(`${path}: ${problem}`);
    return 'Recorded.';
  },
});

const session = await createSession({
  tools: [reportFinding],
  settings: { permissionMode: 'prompt' },
  maxTurns: 40,
  approve: async ({ tool, summary }) =>
    tool === 'bash' && summary === 'npm test'
      ? { decision: 'once' }
      : { decision: 'deny', reason: 'Only run npm test.' },
});

try {
  for await (const event of session.prompt('Review this project, and report each defect that you are sure of.')) {
    if (event.type === 'tool_start') console.error(event.call.name, event.summary);
    if (event.type === 'turn_end' && event.reason !== 'done') throw new Error(event.error);
  }
  console.log(findings.join('\n') || 'No findings.');
} finally {
  await session.close();
}
