export default function mount() {
  throw new Error("No dice.");
}
