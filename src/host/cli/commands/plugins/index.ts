import List from './list.ts';

export default class Plugins extends List {
  static override summary = 'List, install and write plugins';
  static override examples = [
    'claw plugins',
    'claw plugins install claw-plugin-jira',
    'claw plugins create word-count',
  ];
}
