/** The folders that setup.ts removes when a test file ends. */
export const temporaryFolders = [];
