<?xml version="1.0"?>
<!-- A sample, with the keys that a cluster of several hosts is likely to set.
     As it stands it runs each job on an embedded cluster. To make a cluster,
     run `howdah init DIR`, and copy what you need into DIR/mapred-site.xml.
     A relative path starts at the configuration directory. -->
<configuration>

  <!-- "local", or the JobTrackers, as in head1:7150,head2:7150,head3:7150.
       The Nth is jobtracker-N. Three survive the loss of one, and five of two. -->
  <property>
    <name>mapreduce.jobtracker.address</name>
    <value>local</value>
  </property>

  <!-- Where clients put each job's program and plan. Every host must see it at
       the same path.
  <property>
    <name>mapreduce.jobtracker.staging.root.dir</name>
    <value>/mnt/shared/howdah/staging</value>
  </property>
  -->

  <!-- The JobTrackers' Raft logs and job history. Keep them on a local disk.
  <property>
    <name>howdah.jobtracker.state.dir</name>
    <value>/var/lib/howdah/state</value>
  </property>
  -->

  <!-- The TaskTrackers' scratch space for map output, on a local disk too.
  <property>
    <name>mapreduce.cluster.local.dir</name>
    <value>/var/tmp/howdah-${user.name}</value>
  </property>
  -->

  <!-- How many maps and reduces a TaskTracker runs at once. By default the
       host's cores are shared among its TaskTrackers.
  <property>
    <name>mapreduce.tasktracker.map.tasks.maximum</name>
    <value>8</value>
  </property>
  <property>
    <name>mapreduce.tasktracker.reduce.tasks.maximum</name>
    <value>4</value>
  </property>
  -->

  <!-- A job's key here is the default for jobs submitted with this directory;
       -D overrides it. This one is the MiB in which each map sorts.
  <property>
    <name>mapreduce.task.io.sort.mb</name>
    <value>512</value>
  </property>
  -->

</configuration>
