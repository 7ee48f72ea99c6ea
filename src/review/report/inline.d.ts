/** A script or style sheet, bundled for the browser, as text. */
declare module '*?inline' {
  const text: string;
  export default text;
}
