// The words of a receipt's summary that a later run looks for.
export const FREED = "so that the API takes the session again";
export const FOR_A_FORK = "repair it for the fork";

export function onBehalfOf(name: string): string {
  return `${FOR_A_FORK} ${name}`;
}
