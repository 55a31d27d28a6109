// cdnjs and GitHub have names of their own, and a namesake on npm may be other code. https://github.com/cdnjs/packages
// says which npm package or repository each library of cdnjs is copied from.

/** Each row has the npm package, its GitHub repository or a dash, and its names on cdnjs unless that is the package's. */
const LIBRARIES = `
  @aspnet/signalr - aspnet-signalr
  @microsoft/signalr - microsoft-signalr
  angular angular/angular.js angular.js
  animate.css daneden/animate.css
  axios axios/axios
  bootbox bootboxjs/bootbox bootbox.js
  bootstrap twbs/bootstrap bootstrap twitter-bootstrap
  bootstrap-datepicker uxsolutions/bootstrap-datepicker
  bootstrap-icons twbs/icons
  bootstrap-select snapappointments/bootstrap-select
  bootstrap-table wenzhixin/bootstrap-table
  bootswatch thomaspark/bootswatch
  chart.js chartjs/chart.js
  ckeditor4 - ckeditor
  d3 d3/d3
  datatables.net datatables/dist-datatables
  dayjs iamkun/dayjs
  dompurify cure53/dompurify
  dropzone enyo/dropzone
  flatpickr chmln/flatpickr
  fullcalendar fullcalendar/fullcalendar
  handlebars handlebars-lang/handlebars.js handlebars.js
  highlight.js highlightjs/highlight.js
  htmx.org bigskysoftware/htmx htmx
  jquery jquery/jquery
  jquery-ajax-unobtrusive aspnet/jquery-ajax-unobtrusive
  jquery-migrate jquery/jquery-migrate
  jquery-ui jquery/jquery-ui jqueryui
  jquery-validation jquery-validation/jquery-validation jquery-validate
  jquery-validation-unobtrusive aspnet/jquery-validation-unobtrusive
  jszip stuk/jszip
  knockout knockout/knockout
  leaflet leaflet/leaflet
  lodash lodash/lodash lodash.js
  luxon moment/luxon
  marked markedjs/marked
  moment moment/moment moment.js
  moment-timezone moment/moment-timezone
  pdfjs-dist mozilla/pdf.js pdf.js
  prismjs prismjs/prism prism
  quill quilljs/quill
  react facebook/react
  react-dom -
  select2 select2/select2
  summernote summernote/summernote
  sweetalert t4t5/sweetalert
  sweetalert2 sweetalert2/sweetalert2 sweetalert2 limonte-sweetalert2
  swiper nolimits4web/swiper
  tinymce tinymce/tinymce
  toastr codeseven/toastr toastr.js
  underscore jashkenas/underscore underscore.js
  vue vuejs/vue`
  .trim()
  .split('\n')
  .map((row) => row.trim().split(' '));

const ON_CDNJS = new Map(
  LIBRARIES.flatMap(([name = '', , ...others]) =>
    (others.length > 0 ? others : [name]).map((each) => [each, name] as const),
  ),
);
const ON_GITHUB = new Map(LIBRARIES.map(([name, repository]) => [repository, name]));

export function npmNameOnCdnjs(written: string, version: string): string | undefined {
  const name = written.toLowerCase();
  // These two kept their name on cdnjs when they moved to another one on npm.
  if (name === 'popper.js') return /^[01]\./.test(version) ? name : '@popperjs/core';
  if (name === 'font-awesome') return /^[1-4]\./.test(version) ? name : '@fortawesome/fontawesome-free';
  return ON_CDNJS.get(name);
}

/** Takes `owner/name`. */
export function npmNameOnGithub(repository: string): string | undefined {
  return ON_GITHUB.get(repository.toLowerCase());
}
