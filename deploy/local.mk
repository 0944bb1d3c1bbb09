# What `make install` puts in place besides the program.

dist_pkgdata_DATA = deploy/demo.sql deploy/hostfile.example
dist_pkgdata_SCRIPTS = deploy/connect.sh

slurmdir = $(pkgdatadir)/slurm
dist_slurm_DATA = deploy/slurm/script-mpirun.sbatch deploy/slurm/script-srun.sbatch
dist_slurm_DATA += deploy/slurm/server-mpirun.sbatch deploy/slurm/server-srun.sbatch

# In the checkout's layout, so that the links between pages work.
MANUAL = $(patsubst $(srcdir)/%,%,$(wildcard $(srcdir)/docs/*.* $(srcdir)/docs/*/*.*))
nobase_dist_doc_DATA = README.md CHANGELOG.md $(MANUAL)

bashcompletiondir = $(datadir)/bash-completion/completions
dist_bashcompletion_DATA = deploy/completion/pxq
zshcompletiondir = $(datadir)/zsh/site-functions
dist_zshcompletion_DATA = deploy/completion/_pxq

nodist_man1_MANS = pxq.1
CLEANFILES += pxq.1 pxq.1.help

pxq.1: pxq$(EXEEXT) deploy/man/from-help.awk deploy/man/ending.man Makefile
	$(AM_V_GEN)./pxq$(EXEEXT) --help >$@.help && \
		$(AWK) -v version='$(PACKAGE_STRING)' -f $(srcdir)/deploy/man/from-help.awk $@.help >$@.new && \
		sed -e 's|PKGDATADIR|$(pkgdatadir)|g' -e 's|DOCDIR|$(docdir)|g' \
			$(srcdir)/deploy/man/ending.man >>$@.new && \
		mv $@.new $@
