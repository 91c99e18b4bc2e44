'use strict';

// The entry under current-node.js. To its caller the launcher is claw, so a launcher that is killed takes claw along.
const { Socket } = require('node:net');

const lifeline = new Socket({ fd: 3, writable: false });
lifeline.on('close', () => process.kill(process.pid, 'SIGKILL'));
lifeline.on('error', () => {});
lifeline.resume().unref();

require('../dist/cli.cjs').main(process.argv.slice(2));
