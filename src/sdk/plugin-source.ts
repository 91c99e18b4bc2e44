/** A plugin's source like this is a file or folder that runs where it is. Any other is a package to install. */
export const LOCAL_SOURCE: RegExp = /^(\.\.?(\/|$)|~?\/)/;
