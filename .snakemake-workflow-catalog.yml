usage:
  mandatory-flags:
    desc: Install the vcgibbs package beside Snakemake first; the workflow imports it.
    flags: ""
  software-stack-deployment:
    conda: true
    apptainer: false
    apptainer+conda: false
  report: true
