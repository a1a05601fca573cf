// The world `one-tool`, for componentize-js.

/** @param {string} text */
export function echo(text) {
  return `Echo: ${text}`;
}
