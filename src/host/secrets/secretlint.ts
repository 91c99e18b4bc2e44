// Runs secretlint's rules directly, since its own runner is asynchronous and made for files.
import { rules } from '@secretlint/secretlint-rule-preset-recommend';
import { lazy } from '../../lib/async/lazy.ts';
import type { Span } from './spans.ts';

/** These report a whole URL, block or file, of which claw masks only the secret part. The last reads comments. */
const UNUSED_RULES = /-(basicauth|database-connection-string|privatekey|gcp|filter-comments)$/;
const NOT_SECRET = 'AWSAccountID';

interface Report {
  message: { id: string; data: Record<string, string> };
  range: [number, number];
}

/** The part of secretlint's contract that these rules use. */
interface Rule {
  meta: { id: string };
  create(
    context: {
      createTranslator(): (id: string, data: Record<string, string>) => Report['message'];
      report(report: Report): void;
    },
    options: { enableIDScanRule: boolean },
  ): { file(source: { content: string }): void };
}

const reports: Report[] = [];

const checks = lazy(() =>
  (rules as Rule[])
    .filter(({ meta }) => !UNUSED_RULES.test(meta.id))
    .map((rule) =>
      rule.create(
        { createTranslator: () => (id, data) => ({ id, data }), report: (report) => void reports.push(report) },
        { enableIDScanRule: true },
      ),
    ),
);

export function lint(content: string): Span[] {
  for (const check of checks()) check.file({ content });
  return reports.splice(0).flatMap(({ message: { id, data }, range: [from, to] }) => {
    // A range has the key's length, but some start at the name before the key.
    const key = Object.values(data).find((value) => value.length === to - from);
    if (key === undefined || id === NOT_SECRET) return [];
    const start = content.indexOf(key, from);
    const name = id.replaceAll(/_|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])/g, '-').toLowerCase();
    return [{ start, end: start + key.length, name }];
  });
}
