// Times each feature through each interface and at two sizes, to show an interface that lags or a cost that grows too fast.
import { claw } from '../harness/agents.ts';
import { chosen, SIZES, type Benchmark } from '../harness/benchmark.ts';
import { CLIENTS, type Client } from '../harness/clients.ts';
import { installFolder } from '../harness/install.ts';
import { expectNoFailedCall, LAST_REPLY } from '../harness/model.ts';
import { openStage, type Stage } from '../harness/stage.ts';
import { FigureTable, type Figures } from '../harness/table.ts';
import { FEATURES, LANGUAGE_SERVERS, type Conversation, type Feature } from './features.ts';

function conversationOf(stage: Stage, client: Client): Conversation {
  return {
    send: client.send,
    async turn(replies) {
      const exchanges = stage.model.play(...replies);
      await client.send('Do the task.', LAST_REPLY);
      expectNoFailedCall(exchanges);
      return exchanges;
    },
  };
}

async function measure(feature: Feature, share: number, connect: (stage: Stage) => Promise<Client>): Promise<Figures> {
  await using stage = await openStage(claw, { api: feature.api });
  const notes = stage.write('notes.txt', 'A note.\n');
  const time = await feature.prepare(stage, share);
  await using client = await connect(stage);
  const conversation = conversationOf(stage, client);
  // The sandbox and the worker thread start here, so that their start does not weigh on the smaller size.
  await conversation.turn([[stage.call.read(notes)], [stage.call.bash('touch notes.txt')]]);
  return await time(conversation);
}

export const interfaces: Benchmark = {
  title: 'Features, through each interface',
  defaults: { agents: [claw], rows: Object.keys(FEATURES), runs: 1 },
  install: () => installFolder(LANGUAGE_SERVERS),
  async run({ rows, runs }) {
    const table = new FigureTable(Object.keys(CLIENTS));
    for (const feature of chosen(FEATURES, rows)) {
      for (let run = 0; run < runs; run++) {
        for (const share of Object.values(SIZES)) {
          for (const [name, connect] of Object.entries(CLIENTS)) {
            table.add(feature.title, name, await measure(feature, share, connect), share < 1);
          }
        }
      }
    }
    return table;
  },
};
