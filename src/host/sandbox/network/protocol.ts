// A sandbox has a network of its own with nothing but loopback. A bridge inside opens sockets there and hands them to
// claw over Node's IPC channel. No process in the sandbox holds them, so a command that kills by port finds none.

/** Inside the sandbox. Below the ports that the system hands out, and not ones that servers are known to use. */
export const PROXY_PORT = 23_128;
export const GIT_SSH_PORT = 23_129;

export type BridgeRequest =
  /** All the ports that claw wants to hold. Each new one is answered with its `listener`s, and then all with `done`. */
  | { type: 'listen'; ports: number[] }
  /** Answered with `dialed`, which comes with the connection unless it failed. */
  | { type: 'dial'; id: number; port: number };

export type BridgeMessage =
  | { type: 'listener'; port: number }
  | { type: 'done' }
  | { type: 'dialed'; id: number }
  /** The ports of the sandbox's own servers, whenever they change. */
  | { type: 'servers'; ports: number[] };

/** claw sends the port forwarder a list of these, and is answered with the ports that it holds. */
export interface ForwardedPort {
  port: number;
  /** The socket where claw takes that port's visitors. */
  path: string;
}
