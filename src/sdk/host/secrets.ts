/** A file's text as the model sees it. */
export interface MaskedFile {
  text: string;
  /** A quotation from the file, with its secrets masked as they are in `text`. */
  quote(written: string): string;
  /** Puts the real values back into a changed `text`. It throws on a mask that is not this file's, or that would come off. */
  restore(changed: string): string;
}

/** The host masks every result, attachment and request by itself. This is for text that goes elsewhere, or comes back. */
export interface SecretsApi {
  mask(text: string): string;
  /** For a line that is still being written. It also masks what may be the start of a secret at its end. */
  maskUnfinished(line: string): string;
  /** Takes a real path, and the text that is in it. */
  maskFile(file: string, text: string): MaskedFile;
}
