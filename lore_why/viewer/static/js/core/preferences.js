// The reader's own choices. They are no part of the address, which may be passed on.

export function preference(name) {
  try {
    return localStorage.getItem(`lore.${name}`);
  } catch {
    return null; // storage is turned off
  }
}

export function prefer(name, value) {
  try {
    localStorage.setItem(`lore.${name}`, value);
  } catch {
    // The choice lasts until the page is closed.
  }
}
