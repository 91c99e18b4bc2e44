/**
 * What a model may write where the vendor constrains its output. OpenAI's dialect of Lark has no look-arounds, lazy
 * quantifiers or priorities, and its lexer is greedy. So each terminal is one whole line, and no two match the same line.
 */
export const PATCH_GRAMMAR = String.raw`start: BEGIN section+ END
section: ADD ADDED* NO_NEWLINE? | DELETE | UPDATE (MOVE hunks? | hunks)
hunks: (HEADER | KEPT | REMOVED | ADDED | NO_NEWLINE | END_OF_FILE)+
BEGIN: "*** Begin Patch\n"
END: /\*\*\* End Patch\n?/
ADD: /\*\*\* Add File: [^\n]+\n/
DELETE: /\*\*\* Delete File: [^\n]+\n/
UPDATE: /\*\*\* Update File: [^\n]+\n/
MOVE: /\*\*\* Move to: [^\n]+\n/
END_OF_FILE: "*** End of File\n"
HEADER: /@@( [^\n]*)?\n/
KEPT: /( [^\n]*)?\n/
REMOVED: /-[^\n]*\n/
ADDED: /\+[^\n]*\n/
NO_NEWLINE: /\\ No newline at end of file\n/
`;
