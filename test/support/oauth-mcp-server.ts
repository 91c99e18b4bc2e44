import { createHash, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import http from 'node:http';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { createMcpHandler, McpServer } from '@modelcontextprotocol/server';
import { onTestFinished } from 'vitest';

/** An MCP server on the official SDK, behind an authorization server with registration, PKCE and rotating tokens. */
export async function startProtectedServer({ legacy = 'stateless' as 'stateless' | 'reject' } = {}) {
  const accessTokens = new Set<string>();
  const refreshTokens = new Set<string>();
  /** One for each call that had the input `hangUp`, whose connection is reset. */
  const hangUps: unknown[] = [];
  const challenges = new Map<string, string | null>();
  const mcp = createMcpHandler(
    () => {
      const server = new McpServer({ name: 'protected', version: '1' });
      server.registerTool('whoami', {}, () => ({ content: [{ type: 'text', text: 'a known user' }] }));
      return server;
    },
    { legacy },
  );

  function grant(form: URLSearchParams) {
    const proof = createHash('sha256')
      .update(form.get('code_verifier') ?? '')
      .digest('base64url');
    const isValid =
      refreshTokens.delete(form.get('refresh_token') ?? '') || challenges.get(form.get('code') ?? '') === proof;
    if (!isValid) return Response.json({ error: 'invalid_grant' }, { status: 400 });
    const tokens = { access_token: randomUUID(), refresh_token: randomUUID(), token_type: 'Bearer' };
    accessTokens.add(tokens.access_token);
    refreshTokens.add(tokens.refresh_token);
    return Response.json(tokens);
  }

  async function route(request: Request) {
    const { pathname, searchParams, origin } = new URL(request.url);
    if (pathname === '/about') return Response.json({ resource: `${origin}/mcp`, authorization_servers: [origin] });
    if (pathname === '/.well-known/oauth-authorization-server') {
      return Response.json({
        issuer: origin,
        authorization_endpoint: `${origin}/authorize`,
        token_endpoint: `${origin}/token`,
        registration_endpoint: `${origin}/register`,
        response_types_supported: ['code'],
        code_challenge_methods_supported: ['S256'],
      });
    }
    if (pathname === '/register')
      return Response.json({ ...(await request.json()), client_id: 'new' }, { status: 201 });
    if (pathname === '/token') return grant(new URLSearchParams(await request.text()));
    if (pathname === '/authorize') {
      const code = randomUUID();
      challenges.set(code, searchParams.get('code_challenge'));
      return Response.redirect(`${searchParams.get('redirect_uri')}?code=${code}&state=${searchParams.get('state')}`);
    }
    if (pathname !== '/mcp') return new Response(null, { status: 404 });
    if (accessTokens.has(request.headers.get('authorization')?.slice('Bearer '.length) ?? ''))
      return mcp.fetch(request);
    return new Response(null, {
      status: 401,
      headers: { 'www-authenticate': `Bearer resource_metadata="${origin}/about"` },
    });
  }

  const server = http.createServer(async (incoming, outgoing) => {
    const { method, headers, url } = incoming;
    const body = (await text(incoming)) || undefined;
    if (body?.includes('"hangUp":true')) return void hangUps.push(incoming.socket.resetAndDestroy());
    const response = await route(new Request(`http://${headers.host}${url}`, { method, headers, body }));
    outgoing.writeHead(response.status, Object.fromEntries(response.headers)).flushHeaders();
    Readable.from(response.body ?? []).pipe(outgoing);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}/mcp`, accessTokens, refreshTokens, hangUps };
}
