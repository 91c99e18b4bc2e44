/** The server wants an OAuth login that claw does not have, or can no longer renew. */
export class LoginRequired extends Error {
  constructor(server: string) {
    super(`run: claw mcp login ${server}`);
  }
}

/** An HTTP server no longer knows the session, as after a restart, and has not acted on the request. */
export class SessionExpired extends Error {}
