import fs from 'node:fs';

/** Whether this user may use a path in some ways, such as `fs.constants.W_OK`. */
export function permits(access: number, file: string): boolean {
  try {
    fs.accessSync(file, access);
    return true;
  } catch {
    return false;
  }
}
