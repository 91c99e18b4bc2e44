import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { IBufferCell, Terminal } from '@xterm/headless';

/** The background, the text and the first eight colours of a terminal's palette. */
export const PALETTES = {
  dark: ['#1b1d23', '#dcdfe4', '#1b1d23', '#e8737c', '#98c379', '#e5c07b', '#61afef', '#c678dd', '#56b6c2', '#dcdfe4'],
  light: ['#ffffff', '#24292f', '#24292f', '#cf222e', '#116329', '#9a6700', '#0969da', '#8250df', '#1b7c83', '#6e7781'],
};
const CELL = { width: 9, height: 20 };
const MARGIN = 16;

/** Saves what a headless xterm shows as a PNG, cell by cell. It needs Chromium. */
export function savePicture(terminal: Terminal, file: string, palette: string[] = PALETTES.dark): void {
  const [background, foreground, ...colors] = palette;
  const { active } = terminal.buffer;
  const box = (x: number, y: number, style: string, text = ''): string =>
    `<div style="left:${MARGIN + x * CELL.width}px;top:${MARGIN + y * CELL.height}px;${style}">${text}</div>`;
  const styleOf = (cell: IBufferCell): string =>
    [
      cell.isFgPalette() && `color:${colors[cell.getFgColor() % 8]}`,
      cell.isBold() && 'font-weight:bold',
      cell.isDim() && 'opacity:.6',
      cell.isItalic() && 'font-style:italic',
      cell.isUnderline() && 'text-decoration:underline',
      cell.isStrikethrough() && 'text-decoration:line-through',
    ]
      .filter(Boolean)
      .join(';');
  const boxes = [box(active.cursorX, active.cursorY, `width:2px;height:${CELL.height}px;background:${foreground}`)];
  for (let y = 0; y < terminal.rows; y++) {
    for (let x = 0; x < terminal.cols; x++) {
      const cell = active.getLine(active.baseY + y)?.getCell(x);
      if (cell?.getChars()) boxes.push(box(x, y, styleOf(cell), cell.getChars().replace('<', '&lt;')));
    }
  }
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'claw-picture-'));
  const font = `15px/${CELL.height}px 'JetBrains Mono','DejaVu Sans Mono',monospace`;
  const sheet = `body{background:${background};color:${foreground};font:${font}}div{position:absolute;white-space:pre}`;
  fs.writeFileSync(path.join(folder, 'page.html'), `<meta charset="utf-8"><style>${sheet}</style>${boxes.join('')}`);
  const size = [terminal.cols * CELL.width, terminal.rows * CELL.height].map((pixels) => pixels + MARGIN * 2);
  const flags = ['--headless', '--no-sandbox', '--disable-background-networking', '--hide-scrollbars'];
  const picture = [`--screenshot=${file}`, `--window-size=${size.join(',')}`, '--force-device-scale-factor=1.5'];
  execFileSync('chromium', [...flags, ...picture, path.join(folder, 'page.html')], {
    env: { PATH: process.env.PATH, HOME: folder },
    stdio: 'ignore',
  });
  fs.rmSync(folder, { recursive: true, force: true });
}
