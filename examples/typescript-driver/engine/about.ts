/** How the engine names itself, and the version of the OpenArmature spec that it follows. */
export const ABOUT = { name: "armlet", version: "0.1.0", specVersion: "0.109.0" } as const;
