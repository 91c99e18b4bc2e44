import { Marked } from 'marked';
import cjkEmphasis from 'marked-cjk-friendly';
import type { ExportItem, ExportDocument } from './document.ts';

const STYLE = `
:root { color-scheme: light dark; --line: #8884; --tint: #8881; }
body { font: 16px/1.55 system-ui, sans-serif; max-width: 52rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere; }
header p, .note, .speaker { opacity: .7; font-size: .85rem; }
.speaker { font-weight: 600; margin: 1.5rem 0 .3rem; }
.prompt { white-space: pre-wrap; background: var(--tint); border-left: 3px solid #d97706; padding: .6rem .9rem; }
pre, code, summary { font: .85rem/1.45 ui-monospace, monospace; }
pre { background: var(--tint); padding: .7rem; border-radius: 6px; overflow-x: auto; }
details { border: 1px solid var(--line); border-radius: 6px; padding: .35rem .7rem; margin: .4rem 0; }
blockquote { margin-left: 0; padding-left: .9rem; border-left: 3px solid var(--line); }
summary { cursor: pointer; }
.failed summary { color: #dc2626; }
table { border-collapse: collapse; }
td, th { border: 1px solid var(--line); padding: .25rem .6rem; }`;

/** The model's Markdown is laid out, but its HTML, links and images stay text: the page runs and fetches nothing. */
const markdown = new Marked(cjkEmphasis(), {
  tokenizer: { html: () => undefined, tag: () => undefined },
  renderer: { link: linkAsText, image: linkAsText },
});

function linkAsText({ text, href }: { text: string; href: string }): string {
  return escapeHtml(href.endsWith(text) ? href : `${text} (${href})`);
}

export function toHtml({ title, subtitle, entries }: ExportDocument): string {
  return `<!doctype html>
<html>
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>${escapeHtml(title)}</title>
<style>${STYLE}</style>
</head>
<body>
<header><h1>${escapeHtml(title)}</h1><p>${escapeHtml(subtitle)}</p></header>
${entries.map(entryHtml).join('\n')}
</body>
</html>
`;
}

function entryHtml(entry: ExportItem): string {
  switch (entry.kind) {
    case 'message': {
      const body =
        entry.speaker === 'You'
          ? `<div class="prompt">${escapeHtml(entry.text)}</div>`
          : markdown.parse(entry.text, { async: false });
      return `<section><div class="speaker">${entry.speaker}</div>${body}</section>`;
    }
    case 'note':
      return `<p class="note">${escapeHtml(entry.text)}</p>`;
    case 'call': {
      const blocks = [entry.input, entry.output].map((text) => `<pre>${escapeHtml(text)}</pre>`).join('');
      return `<details${entry.isError ? ' class="failed"' : ''}><summary>${escapeHtml(entry.title)}</summary>${blocks}</details>`;
    }
  }
}

function escapeHtml(text: string): string {
  return text.replaceAll(/[&<>"']/g, (char) => `&#${char.codePointAt(0)};`);
}
