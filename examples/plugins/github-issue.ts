// A plugin with a domain and a secret. It can reach api.github.com and read GITHUB_TOKEN, and no other of either.
import { definePlugin, defineTool } from 'claw-code/sdk';
import * as z from 'zod';

const post = z.object({ user: z.object({ login: z.string() }).nullable(), body: z.string().nullable() });
const issue = post.extend({ title: z.string(), state: z.string(), comments: z.int() });

async function get<T>(route: string, schema: z.ZodType<T>, signal: AbortSignal): Promise<T> {
  const token = process.env.GITHUB_TOKEN;
  const headers = { accept: 'application/vnd.github+json', ...(token && { authorization: `Bearer ${token}` }) };
  const response = await fetch(`https://api.github.com/${route}`, { headers, signal });
  if (response.ok) return schema.parse(await response.json());
  throw new Error(`GitHub answered ${response.status}.${token ? '' : ' For a private repository, set GITHUB_TOKEN.'}`);
}

export default definePlugin({
  name: 'github-issue',
  apiVersion: 1,
  tools: [
    defineTool({
      name: 'github_issue',
      description: 'Read a GitHub issue or pull request, with its first 100 comments.',
      inputSchema: z.object({
        repo: z.string().regex(/^[\w-]+\/\.?\w[\w.-]*$/, 'expected owner/name'),
        number: z.int().positive(),
      }),
      requiredPermission: 'read-only',
      domains: ['api.github.com'],
      env: ['GITHUB_TOKEN'],
      concurrencySafe: true,
      timeoutMs: 20_000,
      async run({ repo, number }, { signal }) {
        const route = `repos/${repo}/issues/${number}`;
        const first = await get(route, issue, signal);
        const comments = first.comments === 0 ? [] : await get(`${route}/comments?per_page=100`, z.array(post), signal);
        const posts = [first, ...comments].map(({ user, body }) => `@${user?.login ?? 'ghost'}:\n${body ?? ''}`);
        return [`#${number} ${first.title} (${first.state})`, ...posts].join('\n\n');
      },
    }),
  ],
});
