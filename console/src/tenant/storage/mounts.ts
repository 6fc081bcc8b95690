// A lease's volumes, as they are typed and sent.

export interface MountDraft {
  /** The volume's name. */
  volume: string;
  path: string;
  read_only: boolean;
}

export const USUAL_PATH = "/workspace";
export const MOST_MOUNTS = 8;

export function mountsOf(drafts: MountDraft[]) {
  return drafts.map((draft) => ({ ...draft, path: draft.path.trim() || undefined }));
}
