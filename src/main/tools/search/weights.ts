/** How much each kind of evidence counts. `npm run bench -- search-tuning` chooses them. */
export const tunedWeights = {
  server: 1,
  name: 2,
  firstSentence: 1,
  description: 1,
  parameterNames: 1,
  parameterHelp: 0.3,
  synonym: 0.7,
  topic: 0.75,
  /** A word that stands only in a path, an address or a placeholder. */
  argument: 0.5,
  /** What each earlier word takes from a word's weight. A task begins with its point, and ends with details. */
  position: 0.02,
  /** Between `list_keys` and `list_key_versions`, the name with nothing left over is the likelier one. */
  wholeName: 0.25,
  /** A tool is likelier if the others of its server match too. */
  siblings: 0.5,
}
export type Weights = typeof tunedWeights
