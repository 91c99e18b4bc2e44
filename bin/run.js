#!/usr/bin/env node
'use strict';

// Old versions of Node must be able to parse this file and current-node.js.
const [major, minor] = process.versions.node.split('.').map(Number);
const argv = process.argv.slice(2);

if (argv.length === 1 && ['--version', '-v'].includes(argv[0])) {
  console.log(`claw ${require('../package.json').version}`);
} else if (major > 23 || (major === 22 && minor >= 18)) {
  require('../dist/cli.cjs').main(argv);
} else {
  require('./current-node.js').relaunch(argv);
}
