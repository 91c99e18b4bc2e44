// The parts of pi-tui that the first frame needs. Its index would also load Markdown, LaTeX and two renderers.
export type { AutocompleteItem, AutocompleteProvider, Keybinding, TUI } from '@earendil-works/pi-tui';
export { Editor } from '@earendil-works/pi-tui/dist/components/editor.js';
export { Input } from '@earendil-works/pi-tui/dist/components/input.js';
export { fuzzyFilter, fuzzyMatch } from '@earendil-works/pi-tui/dist/fuzzy.js';
export { KeybindingsManager, setKeybindings, TUI_KEYBINDINGS } from '@earendil-works/pi-tui/dist/keybindings.js';
export { decodePrintableKey, matchesKey, type KeyId } from '@earendil-works/pi-tui/dist/keys.js';
export { StdinBuffer } from '@earendil-works/pi-tui/dist/stdin-buffer.js';
export { CURSOR_MARKER, FAKE_CURSOR_END, FAKE_CURSOR_START } from '@earendil-works/pi-tui/dist/tui.js';
export { truncateToWidth, visibleWidth, wrapTextWithAnsi } from '@earendil-works/pi-tui/dist/utils.js';
